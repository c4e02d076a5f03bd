/* Rust takes its random numbers from bcryptprimitives.dll, which Wine 8.0 lacks. */
char SystemFunction036(void *buffer, unsigned long size);

__declspec(dllexport) int ProcessPrng(void *buffer, unsigned long long size) {
    return SystemFunction036(buffer, size);
}
