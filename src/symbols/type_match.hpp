#pragma once

#include "symbols/type_tree.hpp"

namespace kprof::symbols {

/// Whether `wanted` names the function or type `actual`. As in source code, it may leave out outer namespaces
/// and trailing template arguments, unless it is a whole signature as a demangler prints one. In a list,
/// `...` stands for any number of items.
bool names_type(const Signature& wanted, const Type& actual);

}  // namespace kprof::symbols
