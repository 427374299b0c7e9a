find_package(spdlog REQUIRED)

add_library(leadline_db STATIC)
leadline_sources(leadline_db)
target_link_libraries(leadline_db PRIVATE SQLiteCpp SQLite::SQLite3 fmt::fmt nlohmann_json::nlohmann_json spdlog::spdlog)
