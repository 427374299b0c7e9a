# A project of your own that uses the installed library:  cmake -S . -B build && cmake --build build
cmake_minimum_required(VERSION 3.25)
project(KalmanFilter LANGUAGES CXX)

find_package(Leadline 0.1 REQUIRED)

add_executable(kalman_filter kalman_filter.cpp)
target_link_libraries(kalman_filter PRIVATE Leadline::leadline)
