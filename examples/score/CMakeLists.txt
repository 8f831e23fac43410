cmake_minimum_required(VERSION 3.25)
project(score LANGUAGES CXX)

find_package(ensig 0.1 REQUIRED)
add_executable(score score.cc)
target_link_libraries(score PRIVATE ensig::ensig)
