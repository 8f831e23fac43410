# Checks the includes of FILES, which are relative to the working folder.
cmake_minimum_required(VERSION 3.25)

# Lowest first. Threads and CAF begin with the actors, and gRPC with the services.
set(layers runtime text numeric sequence genome controls sampling features ranking learning evaluation
           motifs study report application actors services clients)

function(place_of path result)
  string(REGEX REPLACE "^(include/ensig|ensig|src)/" "" path ${path})
  string(REGEX REPLACE "^(caf/|thread$|future$)" "actors/" path ${path})
  string(REGEX REPLACE "^(grpc|v1/.*\\.grpc\\.)" "services/" path ${path})
  string(REGEX MATCH "^[a-z]+/" folder ${path})
  string(REPLACE "/" "" folder "${folder}")
  list(FIND layers "${folder}" place)
  set(${result} ${place} PARENT_SCOPE)
endfunction()

foreach(file IN LISTS FILES)
  place_of(${file} own)
  if(own LESS 0)
    message(SEND_ERROR "${file} is in no layer")
  endif()
  file(STRINGS ${file} lines REGEX "^#include")
  foreach(line IN LISTS lines)
    string(REGEX REPLACE "^#include *[<\"]([^>\"]+).*" "\\1" header ${line})
    place_of(${header} other)
    if(other GREATER own OR (file MATCHES "^include/" AND header MATCHES "^src/"))
      message(SEND_ERROR "${file} includes ${header}, from a higher layer")
    endif()
  endforeach()
endforeach()
