#include "orchestrator/present/report/page.hpp"

#include <array>

#include <fmt/format.h>

#include "orchestrator/present/report/markup.hpp"
#include "orchestrator/present/report/svg.hpp"

namespace leadline::report {
namespace {

constexpr int kPageWidth = 820;

constexpr const char* kStyle = R"(
body { font: 14px/1.5 system-ui, sans-serif; color: #1b2430; background: #fff; max-width: 820px;
       margin: 40px auto; padding: 0 20px; overflow-wrap: break-word; print-color-adjust: exact }
h1 { font-size: 28px; line-height: 1.2; margin: 0 }
h2 { font-size: 17px; margin: 32px 0 10px; padding-bottom: 4px; border-bottom: 1px solid #d5dbe3; break-after: avoid }
header p, dt, th, footer { color: #5f6b7a }
header p { margin: 4px 0 20px }
footer { margin-top: 32px; font-size: 12px }
.banner { padding: 12px 16px; border-left: 6px solid #5f6b7a; border-radius: 4px; background: #f1f3f6 }
.banner strong { display: block; font-size: 20px }
.good { border-color: #0072b2; background: #e6f1f8 }
.bad { border-color: #c75000; background: #fcede3 }
dd { margin: 0 }
.figures { display: flex; flex-wrap: wrap; gap: 12px; margin: 16px 0 }
.figures div { flex: 1 1 130px; padding: 10px 14px; border: 1px solid #d5dbe3; border-radius: 6px }
.figures dt { font-size: 12px }
.figures dd { font-size: 21px; font-weight: 600 }
.facts div { display: grid; grid-template-columns: 220px 1fr; gap: 12px; padding: 2px 0 }
table { width: 100%; margin: 12px 0; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums }
th, td { padding: 4px 8px; text-align: left; border-bottom: 1px solid #e4e8ed }
th { font-weight: 600; vertical-align: bottom }
.n { text-align: right }
td { max-width: 320px }
td.n { white-space: nowrap }
figure { margin: 16px 0 }
figure > svg { display: block; width: 100% }
.pair { display: grid; grid-template-columns: 1fr 1fr; gap: 0 20px }
figure, tr, dl div, .banner { break-inside: avoid }
@page { margin: 16mm }
@media print { body { margin: 0; padding: 0; font-size: 12px } table { font-size: 11px } }
)";

}  // namespace

Page::Page(std::string_view title, std::string_view subtitle)
    : title_(escape(title)), body_(fmt::format("<header><h1>{}</h1><p>{}</p></header>\n", title_, escape(subtitle))) {}

void Page::banner(Tone tone, std::string_view headline, std::string_view detail) {
  static constexpr std::array kClasses{"banner good", "banner bad", "banner"};
  body_ += fmt::format("<p class=\"{}\"><strong>{}</strong>{}</p>\n", kClasses.at(static_cast<std::size_t>(tone)),
                       escape(headline), escape(detail));
}

void Page::figures(const std::vector<Fact>& figures) { definitions("figures", figures); }

void Page::facts(const std::vector<Fact>& facts) { definitions("facts", facts); }

void Page::definitions(const char* style, const std::vector<Fact>& facts) {
  body_ += fmt::format("<dl class=\"{}\">", style);
  for (const Fact& fact : facts) {
    body_ += fmt::format("<div><dt>{}</dt><dd>{}</dd></div>", escape(fact.name), escape(fact.value));
  }
  body_ += "</dl>\n";
}

void Page::heading(std::string_view text) { body_ += fmt::format("<h2>{}</h2>\n", escape(text)); }

void Page::paragraph(std::string_view text) { body_ += fmt::format("<p>{}</p>\n", escape(text)); }

void Page::table(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  const auto cell = [&](const char* tag, std::size_t column, const std::string& text) {
    body_ += fmt::format("<{0}{1}>{2}</{0}>", tag, columns.at(column).numeric ? " class=\"n\"" : "", escape(text));
  };
  body_ += "<table><thead><tr>";
  for (std::size_t i = 0; i < columns.size(); ++i) cell("th", i, columns[i].name);
  body_ += "</tr></thead><tbody>\n";
  for (const Row& row : rows) {
    body_ += "<tr>";
    for (std::size_t i = 0; i < row.size(); ++i) cell("td", i, row[i]);
    body_ += "</tr>\n";
  }
  body_ += "</tbody></table>\n";
}

void Page::chart(const chart::Chart& chart, int height) {
  body_ += fmt::format("<figure>{}</figure>\n", to_svg(chart, kPageWidth, height));
}

void Page::charts(const std::vector<chart::Chart>& charts) {
  body_ += "<div class=\"pair\">";
  for (const chart::Chart& chart : charts) {
    body_ += fmt::format("<figure>{}</figure>\n", to_svg(chart, kPageWidth / 2 - 10, 300));
  }
  body_ += "</div>\n";
}

std::string Page::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{}</title><style>{}</style></head><body>
{}<footer>Made with Leadline</footer></body></html>
)",
                     title_, kStyle, body_);
}

}  // namespace leadline::report
