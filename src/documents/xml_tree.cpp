#include "documents/xml_tree.h"

#include <algorithm>

#include "documents/xml_reader.h"

namespace tolk {
namespace {

class TreeReader final : XmlReader {
 public:
  explicit TreeReader(const DocumentFile& file) : XmlReader(file.name), text_(file.text) {}

  XmlNode read() {
    parse(text_);
    return std::move(open_.front().children.front());
  }

 private:
  void open(std::string_view element, Attributes attributes) override {
    const ByteRange tag = bytes();
    if (!tag.of(text_).starts_with('<')) refuse_here("an entity holds an element");
    const size_t name = element.find(':') + 1;
    XmlNode& node =
        open_.emplace_back(std::string(element.substr(name)), std::string(element.substr(0, name)));
    for (const char** one = attributes.names_and_values; *one != nullptr; one += 2)
      node.attributes.emplace(one[0], one[1]);
    node.bytes = tag;
    node.content = {tag.end, tag.end};
    node.line = line();
  }

  void close(std::string_view /*element*/) override {
    XmlNode node = std::move(open_.back());
    open_.pop_back();
    if (!node.bytes.of(text_).ends_with("/>")) {
      node.content.end = bytes().begin;
      node.bytes.end = bytes().end;
    }
    open_.back().children.push_back(std::move(node));
  }

  void add_text(std::string_view text) override {
    std::vector<XmlNode>& siblings = open_.back().children;
    if (siblings.empty() || !siblings.back().name.empty()) siblings.emplace_back();
    siblings.back().text += text;
  }

  std::string_view text_;
  std::vector<XmlNode> open_{1};
};

}  // namespace

const XmlNode* XmlNode::child(std::string_view element) const {
  const auto found = std::ranges::find(children, element, &XmlNode::name);
  return found == children.end() ? nullptr : &*found;
}

std::vector<const XmlNode*> XmlNode::find_all(std::string_view element) const {
  std::vector<const XmlNode*> found;
  for (const XmlNode& node : children) {
    const auto own = node.name == element ? std::vector{&node} : node.find_all(element);
    found.insert(found.end(), own.begin(), own.end());
  }
  return found;
}

std::string XmlNode::all_text() const {
  std::string all = text;
  for (const XmlNode& node : children) all += node.all_text();
  return all;
}

XmlNode read_xml(const DocumentFile& file) { return TreeReader(file).read(); }

}  // namespace tolk
