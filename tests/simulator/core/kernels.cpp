#include "core/kernels.hpp"

#include <deque>
#include <memory>
#include <unordered_set>

#include "core/script.hpp"

namespace sim {
namespace {

constexpr double kDefaultRegisters = 32;
constexpr double kSharedWithoutOptIn = 48 * 1024;

struct Loaded {
  std::map<const void*, std::unique_ptr<Module>> modules;
  std::deque<Kernel> slots;
  std::vector<Kernel*> vacant;
  std::map<std::pair<const Code*, const Context*>, Kernel*> by_code;
  std::unordered_set<const void*> handles;
};

Code code_for(const std::string& symbol) {
  Code code{intern(symbol), 0, 0, 0, playback().recordings_of(symbol)};
  const auto recorded = [&](const char* metric, double fallback) {
    return static_cast<uint32_t>(code.recordings.empty() ? fallback
                                                         : code.recordings[0]->value_or(metric, fallback));
  };
  code.registers = recorded("launch__registers_per_thread", kDefaultRegisters);
  code.static_shared = recorded("launch__shared_mem_per_block_static", 0);
  for (const ScriptedResources& scripted : script().resources) {
    if (symbol.find(scripted.kernel) == std::string::npos) continue;
    code.registers = scripted.registers;
    code.static_shared = scripted.static_shared;
    code.local = scripted.local;
  }
  code.max_dynamic_shared = static_cast<uint32_t>(kSharedWithoutOptIn) - code.static_shared;
  return code;
}

void release_kernels(const Module* module, const Context* context) {
  auto& loaded = immortal<Loaded>();
  for (auto entry = loaded.by_code.begin(); entry != loaded.by_code.end();) {
    Kernel* kernel = entry->second;
    if (kernel->module != module && (context == nullptr || kernel->context != context)) {
      ++entry;
      continue;
    }
    loaded.handles.erase(kernel);
    loaded.vacant.push_back(kernel);
    entry = loaded.by_code.erase(entry);
  }
}

}  // namespace

Module& load_module(const void* image, Context* context) {
  auto module = std::make_unique<Module>(Module{std::make_shared<Binary>(image), context, {}});
  const void* handle = module.get();
  return *(immortal<Loaded>().modules[handle] = std::move(module));
}

Module* find_module(const void* handle) {
  auto& modules = immortal<Loaded>().modules;
  const auto found = modules.find(handle);
  return found != modules.end() ? found->second.get() : nullptr;
}

void unload_module(Module& module) {
  release_kernels(&module, nullptr);
  immortal<Loaded>().modules.erase(&module);
}

void release_functions_of(const Context& context) {
  release_kernels(nullptr, &context);
  auto& modules = immortal<Loaded>().modules;
  for (auto entry = modules.begin(); entry != modules.end();) {
    entry = entry->second->context == &context ? modules.erase(entry) : std::next(entry);
  }
}

Kernel& kernel_in(Module& module, const std::string& symbol, Context* context) {
  auto& loaded = immortal<Loaded>();
  auto [entry, is_new] = module.code.try_emplace(symbol);
  if (is_new) entry->second = code_for(symbol);
  Kernel*& kernel = loaded.by_code[{&entry->second, context}];
  if (kernel != nullptr) return *kernel;
  if (loaded.vacant.empty()) loaded.vacant.push_back(&loaded.slots.emplace_back());
  kernel = loaded.vacant.back();
  loaded.vacant.pop_back();
  *kernel = {&module, &entry->second, context, {}, 0};
  loaded.handles.insert(kernel);
  return *kernel;
}

Kernel* find_kernel(const void* handle) {
  if (immortal<Loaded>().handles.count(handle) == 0) return nullptr;
  return static_cast<Kernel*>(const_cast<void*>(handle));
}

const char* symbol_of(const void* handle) {
  const Kernel* kernel = find_kernel(handle);
  return kernel != nullptr && *kernel->code->symbol != '\0' ? kernel->code->symbol : nullptr;
}

}  // namespace sim
