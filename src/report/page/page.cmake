# Joins the report's page, its scripts and Vega into one file. Debian ships Vega as its modules.
find_path(VEGA_DIR vega-view.min.js PATHS /usr/share/javascript/vega REQUIRED)
find_file(VEGA_LICENCE copyright PATHS /usr/share/doc/libjs-vega REQUIRED)

foreach(name canvas dataflow encode event-selector expression format functions loader parser runtime
             scale scenegraph selections statistics time transforms util view view-transforms)
  string(REPLACE selections selection stem ${name})
  file(READ ${VEGA_DIR}/vega-${stem}.min.js source)
  string(REGEX REPLACE "//# sourceMappingURL[^\n]*" "" source "${source}")
  string(APPEND VEGA_MODULES "\"vega-${name}\"(exports, require, module) {\n${source}\n},\n")
endforeach()
file(READ ${VEGA_LICENCE} VEGA_NOTICE)

file(READ ${CMAKE_CURRENT_LIST_DIR}/style.css STYLE)
set(parts style.css)
foreach(name elements charts contrast atlas regions main)
  file(READ ${CMAKE_CURRENT_LIST_DIR}/${name}.js source)
  string(APPEND SCRIPTS "${source}\n")
  list(APPEND parts ${name}.js)
endforeach()
list(TRANSFORM parts PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${parts})

set(page ${CMAKE_CURRENT_BINARY_DIR}/page.html)
configure_file(${CMAKE_CURRENT_LIST_DIR}/page.html ${page} @ONLY)
set_source_files_properties(report/html.cc PROPERTIES OBJECT_DEPENDS ${page}
                                                      COMPILE_DEFINITIONS ENSIG_PAGE="${page}")
