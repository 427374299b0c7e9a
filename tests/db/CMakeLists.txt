leadline_tests(db_tests leadline_db SQLiteCpp)
