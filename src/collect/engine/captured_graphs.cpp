#include "collect/engine/captured_graphs.hpp"

#include <algorithm>
#include <utility>

namespace kprof::collect {

void CapturedGraphs::add(void* graph, std::uint64_t node, CapturedPath path) {
  originals_[node] = {std::move(path), ++last_order_};
  graphs_[graph].push_back(node);
}

void CapturedGraphs::create(GraphChangeUnderWay& change, void* graph, std::uint64_t node, CapturedPath path) {
  if (change.is_open) return change.nodes.push_back({node, std::move(path), 0});
  const base::Lock lock(mutex_);
  add(graph, node, std::move(path));
}

void CapturedGraphs::clone(GraphChangeUnderWay& change, std::uint64_t node, std::uint64_t original) {
  const base::Lock lock(mutex_);
  const auto known = originals_.find(original);
  if (known != originals_.end() && change.is_open)
    change.nodes.push_back({node, known->second.path, known->second.order});
  // The driver has copied it in a call that kprof does not follow, and `create` has filed it already.
  const auto filed = originals_.find(node);
  if (known != originals_.end() && filed != originals_.end()) filed->second.path = known->second.path;
}

void CapturedGraphs::finish(GraphChangeUnderWay& change, const nvidia::GraphChange& outcome) {
  using Kind = nvidia::GraphChange::Kind;
  using Node = GraphChangeUnderWay::Node;
  std::vector<Node> nodes = std::exchange(change, {}).nodes;
  // CUPTI announces each clone as a new node too. Only a call that adds one plain node makes no clone.
  const auto is_new = [](const Node& node) { return node.order == 0; };
  if (outcome.kind != Kind::extended || !std::all_of(nodes.begin(), nodes.end(), is_new))
    nodes.erase(std::remove_if(nodes.begin(), nodes.end(), is_new), nodes.end());
  std::stable_sort(nodes.begin(), nodes.end(),
                   [](const Node& a, const Node& b) { return a.order < b.order; });

  const base::Lock lock(mutex_);
  if (outcome.kind == Kind::extended) {
    for (Node& node : nodes) add(outcome.graph, node.id, std::move(node.path));
  } else if (outcome.kind == Kind::instantiated) {
    Executable made;
    auto paths = std::make_shared<NodePaths>();
    for (Node& node : nodes) {
      made.nodes.push_back(node.id);
      paths->emplace(node.id, std::move(node.path));
    }
    made.paths = std::move(paths);
    executables_[outcome.executable] = std::move(made);
  } else if (const auto known = executables_.find(outcome.executable); known != executables_.end()) {
    update(known->second, outcome.graph);
  }
}

// CUDA updates only a graph of the same shape. If the counts differ, kprof has missed part of one of the two.
void CapturedGraphs::update(Executable& executable, void* graph) {
  auto paths = std::make_shared<NodePaths>();
  const auto source = graphs_.find(graph);
  if (source != graphs_.end() && source->second.size() == executable.nodes.size()) {
    for (std::size_t i = 0; i < executable.nodes.size(); ++i) {
      if (const auto original = originals_.find(source->second[i]); original != originals_.end())
        paths->emplace(executable.nodes[i], original->second.path);
    }
  }
  executable.paths = std::move(paths);
}

void CapturedGraphs::destroy(void* handle) {
  const base::Lock lock(mutex_);
  executables_.erase(handle);
  const auto graph = graphs_.extract(handle);
  if (!graph) return;
  for (const std::uint64_t node : graph.mapped()) originals_.erase(node);
}

void CapturedGraphs::forget_all() {
  const base::Lock lock(mutex_);
  originals_.clear();
  graphs_.clear();
  executables_.clear();
}

std::shared_ptr<const NodePaths> CapturedGraphs::paths_of(void* executable) const {
  const base::Lock lock(mutex_);
  const auto known = executables_.find(executable);
  return known != executables_.end() ? known->second.paths : nullptr;
}

}  // namespace kprof::collect
