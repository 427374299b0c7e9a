#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <boost/describe/enumerators.hpp>
#include <boost/mp11/algorithm.hpp>
#include <boost/pfr/core.hpp>

// The names and fields of plain structs and enums, so that each is declared once.
namespace leadline::api {
namespace detail {

template <class Struct>
inline Struct probe{};

// Boost.PFR does this itself from 1.84 on: the compiler spells a template's arguments in its functions' signatures.
template <auto* kField>
std::string_view signature() {
  return __PRETTY_FUNCTION__;
}

std::string field_name(std::string_view signature);
std::string enumerator_name(std::string_view identifier);

template <class Struct, std::size_t kIndex>
const std::string& field_name() {
  static const std::string name = field_name(signature<&boost::pfr::get<kIndex>(probe<Struct>)>());
  return name;
}

}  // namespace detail

/// Calls `visit(name, field)` for each field. A trailing underscore, as in `class_`, is not part of the name.
template <class Struct>
void for_each_field(Struct& value, const auto& visit) {
  using Plain = std::remove_const_t<Struct>;
  const auto fields = boost::pfr::structure_tie(value);
  [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    (visit(detail::field_name<Plain, kIndex>(), std::get<kIndex>(fields)), ...);
  }(std::make_index_sequence<boost::pfr::tuple_size_v<Plain>>());
}

template <class Enum>
concept NamedEnum = boost::describe::has_describe_enumerators<Enum>::value;

/// In the enumerators' order, and as users spell them: `kWindowClosed` is "window_closed".
template <NamedEnum Enum>
const std::vector<std::string>& names_of() {
  static const std::vector<std::string> names = [] {
    std::vector<std::string> list;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<Enum>>(
        [&](auto enumerator) { list.push_back(detail::enumerator_name(enumerator.name)); });
    return list;
  }();
  return names;
}

template <NamedEnum Enum>
const std::string& name_of(Enum value) {
  return names_of<Enum>().at(static_cast<std::size_t>(value));
}

template <NamedEnum Enum>
std::optional<Enum> value_named(std::string_view name) {
  const std::vector<std::string>& names = names_of<Enum>();
  for (std::size_t index = 0; index < names.size(); ++index) {
    if (names[index] == name) return static_cast<Enum>(index);
  }
  return std::nullopt;
}

template <class Type, template <class...> class Template>
inline constexpr bool kIsA = false;
template <template <class...> class Template, class... Arguments>
inline constexpr bool kIsA<Template<Arguments...>, Template> = true;

}  // namespace leadline::api
