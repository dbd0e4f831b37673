#include "documents/fragment.h"
#include "documents/translating.h"

namespace tolk::test {

TEST_CASE("a page's text is translated, and its markup stays as it was written") {
  CHECK(
      shouted("a.html",
              "<!DOCTYPE html>\r\n<HTML Lang=en><title>a <b> c</title><!-- a <p>note -->\r\n"
              "<P class='x>y'>\r\n  one <B>two</B>, <a href=a?b&c>three</a >\r\n<p>x &lt; y &amp; "
              "z&eacute;<br/>") ==
      "<!DOCTYPE html>\r\n<HTML Lang=\"de\"><title>A &lt;B&gt; C</title><!-- a <p>note -->\r\n"
      "<P class='x>y'>\r\n  ONE <B>TWO</B>, <a href=a?b&c>THREE</a >\r\n<p>X &lt; Y &amp; Zé<br/>");
  CHECK(segments("a.html", "<ul><li>one <i>two</i>\nthree<li>four<ul><li>five</ul>six</ul>") ==
        "one two three|four|five|six");
  CHECK(segments(
            "a.html",
            "<nav><a><svg/>Home</a>&nbsp;<a>About <b>us</b></a></nav><p><b>Two</b> <i>runs</i>") ==
        "Home|About us|Two runs");
  CHECK(segments("a.html", "<a>Home</a> &raquo; <a>News</a> | <a>Help</a>") == "Home|News|Help");
  CHECK(segments("a.html", "<form><label>Name</label><input><label>Town</label><input></form>") ==
        "Name|Town");
  CHECK(segments("a.html", "<label>I accept the <a>terms</a>.</label>") == "I accept the terms.");
}

TEST_CASE("code and what says translate=no are left alone") {
  const std::string same =
      "<script>if (a<b) say('<p>hi</p>')</script><style>p { color: red }</style><pre>ls "
      "<b>now</b></pre>"
      "<div translate=NO><p "
      "title=kept>name<div>deep</div></div><textarea>typed</textarea><svg><text>x "
      "axis</text></svg>";
  CHECK(shouted("a.html", same + "<p>after") == same + "<p>AFTER");
  CHECK(shouted("a.html",
                "<p translate=no>a<p>run <code>ls <i>all</i></code> or <b class='x "
                "notranslate'>it</b>") ==
        "<p translate=no>a<p>RUN <code>ls <i>all</i></code> OR <b class='x notranslate'>it</b>");
  CHECK(shouted("a.html",
                "<div translate=no>a<p translate=yes>b</p>c <i translate=yes>d</i> e</div>") ==
        "<div translate=no>a<p translate=yes>B</p>c <i translate=yes>D</i> e</div>");
  CHECK(shouted("a.html",
                "<p>see <svg><title>icon</title></svg> and <code>a<div>b</div>c</code> here") ==
        "<p>SEE <svg><title>icon</title></svg> AND <code>a<div>b</div>c</code> HERE");
}

TEST_CASE("attributes that people read are translated, inside sentences too") {
  CHECK(shouted("a.html",
                "<img alt='say \"hi\"' src=a.png><p>a <abbr data-title=x title=long>b</abbr><input "
                "value=v type=text>") ==
        "<img alt=\"SAY &quot;HI&quot;\" src=a.png><p>A <abbr data-title=x "
        "title=\"LONG\">B</abbr><input value=v type=text>");
}

TEST_CASE("a page says its new language, direction and encoding") {
  CHECK(shouted("a.html", "<html><p>a") == "<html lang=\"de\"><p>A");
  CHECK(shouted("a.html", "<html lang=en><p lang=en-US>a<p lang=fr>b", "ar") ==
        "<html dir=\"rtl\" lang=\"ar\"><p lang=\"ar\">A<p lang=fr>B");
  CHECK(shouted("a.html", "<meta charset=windows-1252><p>caf\xE9") ==
        "<meta charset=UTF-8><p>CAFé");
  CHECK(shouted("a.html", "\uFEFF<p>a") == "\uFEFF<p>A");
  using namespace std::string_literals;
  CHECK(shouted("a.html", "\xFF\xFE<\0p\0>\0a\0"s) == "\xFF\xFE<\0p\0>\0A\0"s);
  CHECK_THAT(refusal([] { shouted("a.html", "<p>a\n<p>caf\xE9"); }),
             has("a.html:2") && has("--encoding"));
}

TEST_CASE("a page that is nested too deeply is refused, but not one that leaves out end tags") {
  std::string deep;
  std::string sloppy;
  for (int i = 0; i < 600; ++i) {
    deep += "<div>";
    sloppy += "<p><font>a<li>b<a name=c>";
  }
  CHECK_THAT(refusal([&] { shouted("a.html", deep); }), has("over 512 deep"));
  CHECK(shouted("a.html", sloppy).ends_with("<p><font>A<li>B<a name=c>"));
}

TEST_CASE("a fragment's tags are told by what they stand for") {
  const auto kinds = [](const std::string& markup) {
    const MarkedText marked = read_fragment(markup);
    CHECK(marked.write(escape_markup) == markup);
    std::string letters;
    for (const Tag& tag : marked.tags) letters += "()ew_|"[static_cast<size_t>(tag.kind)];
    return letters;
  };
  CHECK(kinds(R"(Page <x id="1"/> of <g id="2">all<x id="3"/></g>, a<x id="4"/>b)") == "w(e)e");
  CHECK(
      kinds(
          R"(<bpt id="1">&lt;b&gt;</bpt>a<ept id="1">&lt;/b&gt;</ept> <ph>%1</ph> <em>b</em> &product;)") ==
      "()w()w");
  CHECK(kinds("one<br>two<br/>Three<!-- c --><p>Four</p>") == "_|e||");
  CHECK(read_fragment("a < b &c <d").write(escape_markup) == "a &lt; b &amp;c &lt;d");
}

}  // namespace tolk::test
