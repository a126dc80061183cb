cmake_minimum_required(VERSION 3.16)
project(ConanClient VERSION 0.1.0 DESCRIPTION "The Conan Client for C and C++" LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CONAN_NGHTTP2 REQUIRED IMPORTED_TARGET libnghttp2)

add_library(ConanClient conan.c conan_rpc.c)
add_library(ConanClient::ConanClient ALIAS ConanClient)
set_target_properties(ConanClient PROPERTIES
  OUTPUT_NAME conan-client C_STANDARD 11 POSITION_INDEPENDENT_CODE ON PUBLIC_HEADER conan.h)
target_include_directories(ConanClient PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(ConanClient PRIVATE PkgConfig::CONAN_NGHTTP2 Threads::Threads)

# The .pc file finds the prefix from its own place, so that `cmake --install --prefix` works.
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(conan-client.pc.in conan-client.pc @ONLY)
write_basic_package_version_file(ConanClientConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(TARGETS ConanClient EXPORT ConanClientTargets)
install(EXPORT ConanClientTargets NAMESPACE ConanClient:: DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ConanClient)
install(FILES ConanClientConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/ConanClientConfigVersion.cmake
  DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/ConanClient)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/conan-client.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
