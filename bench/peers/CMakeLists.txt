# Builds the Kokkos peer against an installed Kokkos (4.6 or later, with OpenMP or CUDA):
#   cmake -S . -B build -DKokkos_ROOT=/path/to/kokkos && cmake --build build
# Debian's Kokkos 5.2 lacks two archives that its own CMake files name, so find_package fails there. Use instead:
#   g++ -O3 -std=c++20 -DNDEBUG -march=native -fno-math-errno -fopenmp -I/usr/include/kokkos kokkos_bench.cpp -lkokkoscore
# with -DKOKKOS_ARCH_AVX2 or -DKOKKOS_ARCH_AVX512XEON to suit the CPU.
cmake_minimum_required(VERSION 3.22)
project(grain_peers CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Kokkos REQUIRED)
add_executable(kokkos_bench kokkos_bench.cpp)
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
