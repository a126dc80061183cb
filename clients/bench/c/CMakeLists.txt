cmake_minimum_required(VERSION 3.16)
project(hooks C CXX)

find_package(benchmark REQUIRED)
add_subdirectory(../../c client)
add_executable(hooks hooks.cc)
target_link_libraries(hooks ConanClient::ConanClient benchmark::benchmark_main)
