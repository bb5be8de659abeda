#include "nvidia/nvtx/injection.hpp"

#include <dlfcn.h>
#include <nvtx3/nvToolsExt.h>
#include <pthread.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <mutex>
#include <set>
#include <unordered_map>

#include "base/text/strings.hpp"
#include "io/encoding.hpp"
#include "nvidia/nvtx/emitter.hpp"

// NOLINTNEXTLINE(readability-identifier-naming): NVTX looks for this name
extern "C" KPROF_API int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table);

namespace kprof::nvidia {
namespace {

constexpr const char* injection_variable = "NVTX_INJECTION64_PATH";
constexpr const char* unnamed_range = "<unnamed>";

// A tool makes up NVTX's handles and ids. A program registers a string once, with or without a session, so
// they are kept to the exit.
class Handles {
 public:
  static Handles& only() {
    static auto* const handles = [] {
      pthread_atfork(lock_for_fork, unlock_after_fork, unlock_after_fork);
      return new Handles;
    }();
    return *handles;
  }

  // The handle of a domain or of a registered string is the address of its text.
  const char* intern(const char* text) noexcept try {
    const std::lock_guard lock(mutex_);
    return texts_.emplace(text).first->c_str();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }

  nvtxRangeId_t add_range(void* range) noexcept try {
    const std::lock_guard lock(mutex_);
    if (range != nullptr) started_.emplace(last_id_ + 1, range);
    return ++last_id_;
  } catch (const std::bad_alloc&) {
    return 0;
  }

  // Null for an id that has ended already, or that never was one.
  void* take_range(nvtxRangeId_t id) {
    const std::lock_guard lock(mutex_);
    const auto entry = started_.extract(id);
    return entry ? entry.mapped() : nullptr;
  }

 private:
  static void lock_for_fork() { only().mutex_.lock(); }
  static void unlock_after_fork() { only().mutex_.unlock(); }

  // It guards the rest. It has no rank, because the order of fork handlers is not kprof's to choose; only
  // they take another mutex under it.
  std::mutex mutex_;
  std::set<std::string> texts_;
  std::unordered_map<nvtxRangeId_t, void*> started_;
  nvtxRangeId_t last_id_ = 0;
};

// Each of these calls `use` with a range's name in UTF-8.
template <class Use>
auto with_name(const char* name, Use use) noexcept {
  return use(name != nullptr && *name != '\0' ? name : unnamed_range);
}

template <class Use>
auto with_name(const wchar_t* wide, Use use) noexcept {
  std::string name;
  try {
    for (; wide != nullptr && *wide != 0; ++wide) io::append_utf8(name, static_cast<char32_t>(*wide));
  } catch (const std::bad_alloc&) {
    name.clear();
  }
  return with_name(name.c_str(), use);
}

template <class Use>
auto with_name(const nvtxEventAttributes_t* event, Use use) noexcept {
  const int type = event != nullptr ? event->messageType : NVTX_MESSAGE_UNKNOWN;
  if (type == NVTX_MESSAGE_TYPE_UNICODE) return with_name(event->message.unicode, use);
  if (type == NVTX_MESSAGE_TYPE_REGISTERED)
    return with_name(reinterpret_cast<const char*>(event->message.registered), use);
  return with_name(type == NVTX_MESSAGE_TYPE_ASCII ? event->message.ascii : nullptr, use);
}

const char* name_of(nvtxDomainHandle_t domain) { return reinterpret_cast<const char*>(domain); }

// kprof has the ranges that it emits already. `create_domain` gives their domain this address.
bool is_emitted(nvtxDomainHandle_t domain) { return name_of(domain) == own_nvtx_domain; }

// Push and pop return what they return with no tool.
template <class Name>
int push_in(nvtxDomainHandle_t domain, const Name* name) {
  if (!is_emitted(domain))
    with_name(name, [&](const char* text) { nvtx_events::push(name_of(domain), text); });
  return NVTX_NO_PUSH_POP_TRACKING;
}

int pop_in(nvtxDomainHandle_t domain) {
  if (!is_emitted(domain)) nvtx_events::pop(name_of(domain));
  return NVTX_NO_PUSH_POP_TRACKING;
}

template <class Name>
nvtxRangeId_t start_in(nvtxDomainHandle_t domain, const Name* name) {
  const auto start = [&](const char* text) { return nvtx_events::start(name_of(domain), text); };
  return Handles::only().add_range(is_emitted(domain) ? nullptr : with_name(name, start));
}

void end_in(nvtxDomainHandle_t /*domain*/, nvtxRangeId_t id) {
  if (void* range = Handles::only().take_range(id)) nvtx_events::end(range);
}

template <class Char>
nvtxStringHandle_t register_string(nvtxDomainHandle_t /*domain*/, const Char* string) {
  const char* kept = with_name(string, [](const char* text) { return Handles::only().intern(text); });
  return reinterpret_cast<nvtxStringHandle_t>(const_cast<char*>(kept));
}

template <class Char>
nvtxDomainHandle_t create_domain(const Char* name) {
  const char* kept = with_name(name, [](const char* text) {
    return std::strcmp(text, own_nvtx_domain) == 0 ? own_nvtx_domain : Handles::only().intern(text);
  });
  return reinterpret_cast<nvtxDomainHandle_t>(const_cast<char*>(kept));
}

// One of the tables of function pointers in the executable or library that is initialising NVTX.
class HandlerTable {
 public:
  HandlerTable(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule module) {
    if (callbacks.GetModuleFunctionTable(module, &slots_, &last_) == 0) slots_ = nullptr;
  }

  // The size that NVTX gives is the last valid id in some versions, and one more,
  // with a null slot, in others.
  template <class Handler>
  void set(unsigned id, Handler* handler) const {
    if (slots_ != nullptr && id <= last_ && slots_[id] != nullptr)
      *slots_[id] = reinterpret_cast<NvtxFunctionPointer>(handler);
  }

 private:
  NvtxFunctionTable slots_ = nullptr;
  unsigned last_ = 0;
};

template <class Name>
void set_default_domain_handlers(const HandlerTable& core, unsigned push, unsigned start) {
  core.set(
      push, +[](const Name* name) { return push_in(nullptr, name); });
  core.set(
      start, +[](const Name* name) { return start_in(nullptr, name); });
}

void set_handlers(const NvtxExportTableCallbacks& callbacks) {
  const HandlerTable core(callbacks, NVTX_CB_MODULE_CORE);
  set_default_domain_handlers<char>(core, NVTX_CBID_CORE_RangePushA, NVTX_CBID_CORE_RangeStartA);
  set_default_domain_handlers<wchar_t>(core, NVTX_CBID_CORE_RangePushW, NVTX_CBID_CORE_RangeStartW);
  set_default_domain_handlers<nvtxEventAttributes_t>(core, NVTX_CBID_CORE_RangePushEx,
                                                     NVTX_CBID_CORE_RangeStartEx);
  core.set(
      NVTX_CBID_CORE_RangePop, +[] { return pop_in(nullptr); });
  core.set(
      NVTX_CBID_CORE_RangeEnd, +[](nvtxRangeId_t id) { end_in(nullptr, id); });

  const HandlerTable domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.set(NVTX_CBID_CORE2_DomainRangePushEx, push_in<nvtxEventAttributes_t>);
  domains.set(NVTX_CBID_CORE2_DomainRangePop, pop_in);
  domains.set(NVTX_CBID_CORE2_DomainRangeStartEx, start_in<nvtxEventAttributes_t>);
  domains.set(NVTX_CBID_CORE2_DomainRangeEnd, end_in);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringA, register_string<char>);
  domains.set(NVTX_CBID_CORE2_DomainRegisterStringW, register_string<wchar_t>);
  domains.set(NVTX_CBID_CORE2_DomainCreateA, create_domain<char>);
  domains.set(NVTX_CBID_CORE2_DomainCreateW, create_domain<wchar_t>);
}

Dl_info object_holding(const void* address) {
  Dl_info object{};
  dladdr(address, &object);
  return object;
}

// Whether NVTX would find this copy of kprof under this value of the variable.
// An empty one names the program.
bool leads_to_kprof(const char* path) {
  void* library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  if (library == nullptr) {
    // libkprof_auto.so only passes the entry point on, and need not be loaded yet.
    return std::filesystem::path(path).filename() == "libkprof_auto.so";
  }
  const void* entry = dlsym(library, "InitializeInjectionNvtx2");
  dlclose(library);
  return entry != nullptr && object_holding(entry).dli_fbase == object_holding(injection_variable).dli_fbase;
}

}  // namespace

std::optional<Diagnostic> ask_for_nvtx_calls() {
  if (const char* owner = std::getenv(injection_variable)) {
    if (leads_to_kprof(owner)) return std::nullopt;
    return Diagnostic{"nvtx_unheard",
                      std::string("NVTX ranges go to another tool, because ") + injection_variable + " is " +
                          text::quote(owner),
                      "Unset that variable, or run without that tool."};
  }
  // The path must still hold after the program has changed its folder.
  const char* own_file = object_holding(injection_variable).dli_fname;
  std::error_code ignored;
  const std::string library = std::filesystem::absolute(own_file != nullptr ? own_file : "", ignored);
  for (const char* path : {library.c_str(), ""}) {
    if (leads_to_kprof(path) && setenv(injection_variable, path, 0) == 0) return std::nullopt;
  }
  return Diagnostic{
      "nvtx_unheard", "NVTX cannot reach this static copy of kprof, because its entry point is not exported",
      "Link with -Wl,--export-dynamic-symbol=InitializeInjectionNvtx2, or use the shared library."};
}

}  // namespace kprof::nvidia

int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  const auto* callbacks = static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  if (callbacks == nullptr) return 0;
  kprof::nvidia::set_handlers(*callbacks);
  return 1;
}
