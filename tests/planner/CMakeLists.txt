leadline_tests(planner_tests leadline_planner hwy::hwy)
