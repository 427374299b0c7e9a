#pragma once

namespace leadline {

/// Sets address space aside, to be given up when an allocation fails while an exception unwinds. Some destructors
/// allocate, nlohmann::json's among them, and a second failure there would end the process. The space is never touched,
/// so it takes no memory. Call it again from time to time, to take back what was given up.
void keep_memory_reserve();

}  // namespace leadline
