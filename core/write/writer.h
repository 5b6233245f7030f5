/* The tests written so far. */
#ifndef TN_WRITE_WRITER_H
#define TN_WRITE_WRITER_H

#include "write/repeat.h"
#include "write/trial.h"

struct tn_writer {
    TN_VEC(struct tn_written *) tests;
    TN_VEC(struct tn_fixture *) fixtures;
    struct tn_map set_ups;   /* a class's name -> the struct tn_case that its tests share */
    struct tn_trials doubts; /* broken checks on cases, whose results are not to be recorded */
    struct tn_set bodies;    /* their hashes */
    struct tn_strvec names;
    struct tn_bridge *bridge; /* to the referee */
    struct tn_repeater *repeater;
    bool *examined;     /* for each callable, by its index: for being a known operation */
    bool *has_property; /* likewise: one of its tests has been given the properties to try */
};

/* `base` is the parent of the processes that run cases, and must outlive the writer. */
struct tn_writer *tn_writer_new(struct tn_worker *base, const struct tn_search_spec *spec);
void tn_writer_free(struct tn_writer *writer);

#endif
