// What a calibration claims, by Monte Carlo on cameras that the model's prior did not make.
#include <catch2/catch.hpp>
