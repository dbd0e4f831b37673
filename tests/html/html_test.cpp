#include <catch2/catch_test_macros.hpp>

#include "html/table.h"

namespace tolk::test {

TEST_CASE("a table's cells stay text in CSV, Markdown and HTML") {
  const html::Table table{{"name", "text"},
                          {{"=1+1", "@SUM(A1)"}, {"\t-2", "a;=b, \"c\"\n+d"}, {"<b>", "x|y"}}};
  CHECK(table.csv() == "name,text\n'=1+1,'@SUM(A1)\n'-2,\"a;=b, \"\"c\"\" +d\"\n<b>,x|y\n");
  CHECK(table.markdown().ends_with("| \\<b> |         x\\|y |\n"));
  CHECK(table.html().find("<td>&lt;b&gt;</td>") != std::string::npos);
}

}  // namespace tolk::test
