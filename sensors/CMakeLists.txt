add_library(leadline_sensors STATIC)
leadline_sources(leadline_sensors)
target_link_libraries(leadline_sensors PRIVATE fmt::fmt nlohmann_json::nlohmann_json)
