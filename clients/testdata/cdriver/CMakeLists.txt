cmake_minimum_required(VERSION 3.16)
project(driver C)

find_package(ConanClient 0.1 REQUIRED)
add_executable(driver driver.c)
target_link_libraries(driver ConanClient::ConanClient)
