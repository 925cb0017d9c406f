// Between YAML text and Config values.

#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <map>
#include <set>
#include <sstream>
#include <utility>

#include "whimbrel/core/config_value.h"
#include "whimbrel/core/error.h"
#include "whimbrel/core/text.h"

namespace whimbrel {
namespace {

using Value = Config::Value;

constexpr size_t kMostBytes = 2'000'000;
constexpr size_t kMostValues = 100'000;  // Aliases can make a small file expand without bound.
constexpr size_t kBytesPerValue = 100;   // Long texts count as several.
constexpr size_t kMostNesting = 50;

// Web pages indent with no-break spaces, which YAML takes for letters.
std::string with_plain_spaces(std::string_view text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  std::string plain;
  for (size_t at = 0; (at = text.find(kNoBreakSpace)) != std::string::npos;) {
    plain += text.substr(0, at);
    const bool separates =
        plain.empty() || std::string_view("\n :,-").find(plain.back()) != std::string::npos;
    plain += separates ? " " : kNoBreakSpace;
    text.remove_prefix(at + kNoBreakSpace.size());
  }
  return plain.append(text);
}

// Word processors turn quotes into curly ones, which YAML takes for letters too.
std::string without_curly_quotes(const std::string& text) {
  for (const auto& [open, close] : {std::pair<std::string_view, std::string_view>("“", "”"), {"‘", "’"}}) {
    if (text.starts_with(open) && text.ends_with(close) && text.find(open, 1) == std::string::npos)
      return text.substr(open.size(), text.size() - open.size() - close.size());
  }
  return text;
}

// Works from the parser's events, and so stops at a limit before the memory is spent.
class Builder : public YAML::EventHandler {
 public:
  explicit Builder(std::string file) : file_(std::move(file)) {}

  const Value::Pointer& root() const { return root_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add({}, anchor, mark.line + 1); }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    if (!anchors_.contains(anchor)) fail(mark.line + 1, "this alias is inside what it stands for; remove it");
    count(anchors_.at(anchor), mark.line + 1);
    add(anchors_.at(anchor), YAML::NullAnchor, mark.line + 1);
  }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& text) override {
    const Value value{Value::Kind::kScalar, file_, mark.line + 1,
                      tag == "?" ? without_curly_quotes(text) : text};
    const Tree leaf{std::make_shared<Value>(value), 1 + text.size() / kBytesPerValue};
    count(leaf, value.line);
    add(leaf, anchor, value.line);
  }
  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::kList, anchor, mark.line + 1);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(Value::Kind::kMap, anchor, mark.line + 1);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  struct Tree {
    Value::Pointer value;
    size_t size = 1;  // With its aliases expanded.
    size_t depth = 0;
  };
  struct Open {
    Value value;
    YAML::anchor_t anchor;
    Tree tree;
    Value::Pointer key;  // It waits for its value.
    std::set<std::string> keys;
    Value::Pointer inherited;  // By `<<: *anchor`.
  };

  [[noreturn]] void fail(int line, const std::string& problem) const {
    throw InputError("{}:{}: {}", file_, line, problem);
  }

  void count(const Tree& tree, int line) {
    count_ += tree.size;
    if (count_ > kMostValues)
      fail(line,
           fmt::format("more than {} values, with each alias counted in full; repeat less", kMostValues));
    if (open_.size() + tree.depth > kMostNesting)
      fail(line, fmt::format("nested more than {} levels deep; flatten it", kMostNesting));
  }

  void open(Value::Kind kind, YAML::anchor_t anchor, int line) {
    count({.depth = 1}, line);
    open_.push_back({{kind, file_, line}, anchor, {.depth = 1}});
  }

  void close() {
    Open last = std::move(open_.back());
    open_.pop_back();
    if (last.inherited) {
      for (const auto& child : last.inherited->children) {
        if (!last.keys.contains(child.first)) last.value.children.push_back(child);
      }
    }
    last.tree.value = std::make_shared<Value>(std::move(last.value));
    add(last.tree, last.anchor, last.tree.value->line);
  }

  void add(const Tree& tree, YAML::anchor_t anchor, int line) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = tree;
    if (open_.empty()) {
      if (root_ && tree.value)
        fail(line, "a second document begins here; remove the '---', or indent all top-level keys alike");
      if (tree.value) root_ = tree.value;
      return;
    }
    Open& parent = open_.back();
    parent.tree.size += tree.size;
    parent.tree.depth = std::max(parent.tree.depth, tree.depth + 1);
    if (parent.value.kind == Value::Kind::kList) {
      parent.value.children.emplace_back("", tree.value);
    } else if (parent.key) {
      add_entry(parent, *std::exchange(parent.key, nullptr), tree.value);
    } else if (tree.value && tree.value->kind == Value::Kind::kScalar) {
      parent.key = tree.value;
    } else {
      fail(line, "expected a name before the colon");
    }
  }

  void add_entry(Open& map, const Value& key, const Value::Pointer& value) const {
    const std::string name = lower_case(key.scalar);
    if (!map.keys.insert(name).second) fail(key.line, fmt::format("'{}' is given twice; keep one", name));
    // An empty value stays, as an empty map, so that its key is checked and no number is silently left out.
    auto own = std::make_shared<Value>(value ? *value : Value{.file = file_});
    own->line = key.line;
    if (name == "<<" && own->kind == Value::Kind::kMap) {
      map.inherited = own;
    } else {
      map.value.children.emplace_back(name, own);
    }
  }

  std::string file_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Tree> anchors_;
  Value::Pointer root_;
  size_t count_ = 0;
};

YAML::Node to_yaml(const Value::Pointer& value) {
  if (!value) return {};
  if (value->kind == Value::Kind::kScalar) return YAML::Node(value->scalar);
  YAML::Node node(value->kind == Value::Kind::kList ? YAML::NodeType::Sequence : YAML::NodeType::Map);
  for (const auto& [key, child] : value->children) {
    if (node.IsMap()) {
      node.force_insert(key, to_yaml(child));
    } else {
      node.push_back(to_yaml(child));
    }
  }
  return node;
}

}  // namespace

Config Config::parse(const std::string& text, const std::string& source_name) {
  if (text.size() > kMostBytes)
    throw InputError("{} has more than the {} bytes that YAML may have here", source_name, kMostBytes);
  try {
    std::istringstream stream(with_plain_spaces(text));
    YAML::Parser parser(stream);
    Builder builder(source_name);
    // Not until the end, which the parser never reaches after a stray comma.
    for (int document = 0; document < 3; ++document) parser.HandleNextDocument(builder);
    if (parser) throw InputError("{}: not valid YAML: remove the stray comma or '---'", source_name);
    return {builder.root(), source_name, ""};
  } catch (const YAML::Exception& error) {
    throw InputError(
        "{}:{}: not valid YAML: {}; check its indentation (spaces, not tabs), brackets and the space after "
        "each colon",
        source_name, error.mark.line + 1, error.msg);
  }
}

std::string Config::dump() const { return YAML::Dump(to_yaml(value_)) + "\n"; }

}  // namespace whimbrel
