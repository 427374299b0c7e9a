#pragma once

#include <memory>

#include "ui/shell/view.hpp"

namespace leadline::ui {

std::unique_ptr<View> make_view(const Station& station, const Place& place);

}  // namespace leadline::ui
