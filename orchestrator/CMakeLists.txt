find_package(date REQUIRED)
find_package(spdlog REQUIRED)
find_package(CLI11 REQUIRED)
find_package(tomlplusplus REQUIRED)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET libsodium)
find_package(simdjson REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

# What a client of the service shares with it.
add_library(leadline_wire STATIC)
leadline_sources(leadline_wire ONLY "^(common|chart|summary)/")
target_link_libraries(leadline_wire PUBLIC nlohmann_json::nlohmann_json fmt::fmt PRIVATE date::date)
set_source_files_properties(common/version.cpp PROPERTIES COMPILE_DEFINITIONS LEADLINE_VERSION="${PROJECT_VERSION}")

add_library(leadline_orchestrator STATIC)
leadline_sources(leadline_orchestrator EXCLUDE "^(common|chart|summary|cli)/")
target_link_libraries(leadline_orchestrator
  PUBLIC leadline_wire leadline_planner leadline_sensors leadline_db Boost::headers
  PRIVATE spdlog::spdlog tomlplusplus::tomlplusplus PkgConfig::sodium simdjson::simdjson
          ${CCTZ_LIBRARY})

add_executable(leadline)
leadline_sources(leadline ONLY "^cli/")
target_link_libraries(leadline PRIVATE leadline_orchestrator CLI11::CLI11 spdlog::spdlog)
