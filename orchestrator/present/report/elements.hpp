#pragma once

#include <initializer_list>
#include <string>
#include <utility>

#include <pugixml.hpp>

namespace leadline::report {

using Attributes = std::initializer_list<std::pair<std::string, std::string>>;

inline void set(pugi::xml_node element, Attributes attributes) {
  for (const auto& [name, value] : attributes) element.append_attribute(name.c_str()) = value.c_str();
}

/// Even empty `text` gives the element an end tag, without which HTML would leave it open.
inline pugi::xml_node add(pugi::xml_node parent, const char* name, Attributes attributes = {},
                          const std::string& text = {}) {
  const pugi::xml_node element = parent.append_child(name);
  set(element, attributes);
  element.text() = text.c_str();
  return element;
}

}  // namespace leadline::report
