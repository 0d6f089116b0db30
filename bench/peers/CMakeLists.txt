# Builds the Kokkos peer against an installed Kokkos (4.6 or later, with OpenMP or CUDA):
#   cmake -S . -B build -DKokkos_ROOT=/path/to/kokkos && cmake --build build
cmake_minimum_required(VERSION 3.22)
project(grain_peers CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

# Debian's package leaves out two empty archives that its own CMake files insist on, and an error in find_package
# cannot be caught. So an install that has the core library without them is described here instead.
set(roots ${Kokkos_ROOT} $ENV{Kokkos_ROOT})
find_library(KOKKOS_CORE kokkoscore HINTS ${roots} PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE} lib lib64)
if(KOKKOS_CORE)
  cmake_path(GET KOKKOS_CORE PARENT_PATH libraries)
  find_library(KOKKOS_SIMD kokkossimd PATHS ${libraries} NO_DEFAULT_PATH)
endif()
if(KOKKOS_CORE AND NOT KOKKOS_SIMD)
  find_library(KOKKOS_CONTAINERS kokkoscontainers PATHS ${libraries} NO_DEFAULT_PATH REQUIRED)
  find_path(KOKKOS_HEADERS Kokkos_Core.hpp HINTS ${roots} PATH_SUFFIXES include/kokkos include kokkos REQUIRED)
  find_package(OpenMP REQUIRED COMPONENTS CXX)
  add_library(Kokkos::kokkos INTERFACE IMPORTED)
  target_include_directories(Kokkos::kokkos INTERFACE ${KOKKOS_HEADERS})
  target_link_libraries(Kokkos::kokkos INTERFACE ${KOKKOS_CONTAINERS} ${KOKKOS_CORE} OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
else()
  find_package(Kokkos REQUIRED)
endif()

file(GLOB sources CONFIGURE_DEPENDS kokkos/*.cpp kokkos/kernels/*.cpp)
add_executable(kokkos_bench ${sources})
target_compile_features(kokkos_bench PRIVATE cxx_std_20)
target_link_libraries(kokkos_bench PRIVATE Kokkos::kokkos)

# grain compiles for the CPU that it runs on, so the peer gets the same chance. A distribution's Kokkos
# names no architecture, and would otherwise give the tuned rows SIMD types of one lane.
if(NOT Kokkos_ENABLE_CUDA)
  target_compile_options(kokkos_bench PRIVATE -fno-math-errno)
  if(NOT Kokkos_ARCH)
    target_compile_options(kokkos_bench PRIVATE -march=native)
    include(CheckCXXSymbolExists)
    set(CMAKE_REQUIRED_FLAGS -march=native)
    check_cxx_symbol_exists(__AVX512DQ__ "" HAVE_AVX512)
    check_cxx_symbol_exists(__AVX2__ "" HAVE_AVX2)
    if(HAVE_AVX512)
      target_compile_definitions(kokkos_bench PRIVATE KOKKOS_ARCH_AVX512XEON)
    elseif(HAVE_AVX2)
      target_compile_definitions(kokkos_bench PRIVATE KOKKOS_ARCH_AVX2)
    endif()
  endif()
endif()
