# Fails the build when a file includes one from a higher layer.
file(GLOB_RECURSE layered RELATIVE ${PROJECT_SOURCE_DIR} CONFIGURE_DEPENDS include/*.h src/*.h src/*.cc
     actors/*.h actors/*.cc services/*.h services/*.cc)
add_custom_command(
  OUTPUT ${PROJECT_BINARY_DIR}/layers.checked
  COMMAND ${CMAKE_COMMAND} "-DFILES=${layered}" -P ${PROJECT_SOURCE_DIR}/cmake/check_layers.cmake
  COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/layers.checked
  DEPENDS ${layered} cmake/check_layers.cmake
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Checking the layers"
  VERBATIM)
add_custom_target(layers DEPENDS ${PROJECT_BINARY_DIR}/layers.checked)
add_dependencies(ensig layers)
