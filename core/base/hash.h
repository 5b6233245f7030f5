/* Hashes whose values never change, so that they may be stored. */
#ifndef TN_BASE_HASH_H
#define TN_BASE_HASH_H

#include "base/mem.h"

/* Fast, for tables, ids and seeds. */
uint64_t tn_hash_bytes(const void *bytes, size_t len);
uint64_t tn_hash_text(const char *text);
uint64_t tn_hash_mix(uint64_t a, uint64_t b);
uint64_t tn_hash_scramble(uint64_t value); /* one to one; every bit affects every other */
#define TN_GOLDEN_RATIO_64 UINT64_C(0x9E3779B97F4A7C15)

/* For content that someone could forge. Writes 64 hex digits and a NUL. */
enum { TN_SHA256_HEX = 65 };
void tn_sha256_hex(const void *bytes, size_t len, char out[TN_SHA256_HEX]);

#endif
