cmake_minimum_required(VERSION 3.19)
project(twice LANGUAGES CXX CUDA)

find_package(Torch REQUIRED)

add_library(twice SHARED twice.cu)
target_link_libraries(twice PRIVATE ${TORCH_LIBRARIES})
