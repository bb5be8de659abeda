// An API function's parameter list, taken from the struct in which CUPTI hands the arguments to callbacks. So
// the signature and the callback's data both come from NVIDIA's headers and cannot disagree.
#pragma once

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIM_PARAMETERS_1(P, a) decltype(P::a) a
#define SIM_PARAMETERS_2(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_1(P, __VA_ARGS__)
#define SIM_PARAMETERS_3(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_2(P, __VA_ARGS__)
#define SIM_PARAMETERS_4(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_3(P, __VA_ARGS__)
#define SIM_PARAMETERS_5(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_4(P, __VA_ARGS__)
#define SIM_PARAMETERS_6(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_5(P, __VA_ARGS__)
#define SIM_PARAMETERS_7(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_6(P, __VA_ARGS__)
#define SIM_PARAMETERS_8(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_7(P, __VA_ARGS__)
#define SIM_PARAMETERS_9(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_8(P, __VA_ARGS__)
#define SIM_PARAMETERS_10(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_9(P, __VA_ARGS__)
#define SIM_PARAMETERS_11(P, a, ...) decltype(P::a) a, SIM_PARAMETERS_10(P, __VA_ARGS__)
#define SIM_PICK_PARAMETERS(a, b, c, d, e, f, g, h, i, j, k, n, ...) SIM_PARAMETERS_##n
#define SIM_PARAMETERS(P, ...) \
  SIM_PICK_PARAMETERS(__VA_ARGS__, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)(P, __VA_ARGS__)

// Exports `symbol` through an assembler name, because NVIDIA's headers rename most functions with macros.
// `enter(Function&, params, caller, body)` runs the call.
#define SIM_API_ENTRY(Result, enter, symbol, entry, id, traits, Params, body, ...)              \
  extern "C" Result entry(SIM_PARAMETERS(Params, __VA_ARGS__)) __asm__(symbol);                 \
  Result entry(SIM_PARAMETERS(Params, __VA_ARGS__)) {                                           \
    static Function called{symbol, id, traits};                                                 \
    const Params given{__VA_ARGS__};                                                            \
    return enter(called, &given, __builtin_return_address(0),                                   \
                 [](const void* params) { return body(*static_cast<const Params*>(params)); }); \
  }

#define SIM_API_ENTRY_WITHOUT_PARAMETERS(Result, enter, symbol, entry, id, traits, body)            \
  extern "C" Result entry() __asm__(symbol);                                                        \
  Result entry() {                                                                                  \
    static Function called{symbol, id, traits};                                                     \
    return enter(called, nullptr, __builtin_return_address(0), [](const void*) { return body(); }); \
  }
// NOLINTEND(bugprone-macro-parentheses)
