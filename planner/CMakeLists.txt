add_library(leadline_planner STATIC)
leadline_sources(leadline_planner)
target_link_libraries(leadline_planner PUBLIC Eigen3::Eigen Threads::Threads PRIVATE Boost::headers fmt::fmt hwy::hwy)
