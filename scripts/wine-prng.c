// bcryptprimitives.dll, which Wine 8.0 lacks. Rust programs, such as vitest's compiler, import this of it.
#include <windows.h>
#include <ntsecapi.h>

__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, (ULONG)count); }
