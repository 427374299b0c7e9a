#include "orchestrator/api/time.hpp"

#include <sstream>
#include <stdexcept>

#include <date/date.h>
#include <fmt/core.h>

namespace leadline {

using std::chrono::milliseconds;

Time system_now() { return std::chrono::floor<milliseconds>(std::chrono::system_clock::now()); }

Time after(Time start, double seconds) {
  return start + std::chrono::round<milliseconds>(std::chrono::duration<double>(seconds));
}

double seconds_between(Time start, Time end) { return std::chrono::duration<double>(end - start).count(); }

std::string format_time(Time time) {
  const auto day = std::chrono::floor<std::chrono::days>(time);
  const std::chrono::year_month_day ymd(day);
  const std::chrono::hh_mm_ss hms(time - day);
  return fmt::format("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}.{:03}Z", int{ymd.year()}, unsigned{ymd.month()},
                     unsigned{ymd.day()}, hms.hours().count(), hms.minutes().count(), hms.seconds().count(),
                     hms.subseconds().count());
}

Time parse_time(const std::string& text) {
  for (const char* layout : {"%FT%TZ", "%FT%T%Ez", "%FT%RZ", "%FT%R%Ez"}) {
    std::istringstream stream(text);
    std::chrono::sys_time<std::chrono::nanoseconds> time;
    if (date::from_stream(stream, layout, time) && stream.peek() == EOF) return std::chrono::floor<milliseconds>(time);
  }
  throw std::invalid_argument(
      fmt::format("'{}' is not a time with a zone; write it as 2027-01-31T22:00Z or 2027-01-31T23:00+01:00.", text));
}

}  // namespace leadline
