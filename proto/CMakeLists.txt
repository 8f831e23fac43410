file(GLOB protos CONFIGURE_DEPENDS ensig/v1/*.proto)
set(service_names files models studies)

foreach(proto IN LISTS protos)
  cmake_path(GET proto STEM name)
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/ensig/v1/${name})
  set(outputs ${stem}.pb.cc ${stem}.pb.h)
  set(grpc_flags)
  list(APPEND message_sources ${stem}.pb.cc)
  if(name IN_LIST service_names)
    list(APPEND outputs ${stem}.grpc.pb.cc ${stem}.grpc.pb.h)
    list(APPEND stub_sources ${stem}.grpc.pb.cc)
    set(grpc_flags --grpc_out=. --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>)
  endif()
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND protobuf::protoc -I${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=. ${grpc_flags} ${proto}
    DEPENDS ${protos})
endforeach()

add_library(ensig_messages STATIC ${message_sources})
target_include_directories(ensig_messages SYSTEM PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>)
target_link_libraries(ensig_messages PUBLIC protobuf::libprotobuf)

add_library(ensig_stubs STATIC ${stub_sources})
target_compile_options(ensig_stubs PRIVATE -O1)
target_link_libraries(ensig_stubs PUBLIC ensig_messages gRPC::grpc++)
