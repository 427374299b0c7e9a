# A program of its own, since it links the SDK that Leadline itself loads only on demand.
leadline_tests(realsense_tests leadline_service leadline_tools realsense)
target_sources(realsense_tests PRIVATE ${PROJECT_SOURCE_DIR}/sensors/sdk/realsense.cpp)
# The system's folders come first, or the libstdc++ that lies beside the SDK would be loaded.
set_target_properties(realsense_tests PROPERTIES BUILD_RPATH "${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES}")
