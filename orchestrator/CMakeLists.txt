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

add_library(leadline_orchestrator STATIC)
leadline_sources(leadline_orchestrator EXCLUDE "^(common|chart|summary|cli)/")
target_link_libraries(leadline_orchestrator
  PUBLIC leadline_wire leadline_planner leadline_sensors
  PRIVATE Boost::headers spdlog::spdlog tomlplusplus::tomlplusplus PkgConfig::sodium simdjson::simdjson
          ${CCTZ_LIBRARY})
