# Stands in for a camera SDK's module, beside a copy of the program.
add_library(hanging-sdk MODULE hanging_sdk.cpp)
leadline_defaults(hanging-sdk)
set_target_properties(hanging-sdk PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(orchestrator_tests hanging-sdk)
