#include "worker/gc/goal.h"

#include "worker/memory/layout.h"

/* Pauses scatter around their prediction, and the goal is for nearly all of them. */
#define AIMED_SHARE 0.5
#define MIXED_EDEN_SHARE 0.3
#define NEWEST_WEIGHT 0.3

/* What any pause costs, for the roots and the search for dirty cards. */
enum { FIXED_WORK = 20000 };

typedef struct {
    double mean;
    double deviation;
} Average;

typedef struct {
    double aim; /* Nanoseconds. */
    Average time_per_work;
    Average work_per_word;
} Goal;

MODULE_STATE(Goal, goal, STATE_GOAL);

static void add_sample(Average *average, double sample)
{
    average->deviation += NEWEST_WEIGHT * (__builtin_fabs(sample - average->mean) - average->deviation);
    average->mean += NEWEST_WEIGHT * (sample - average->mean);
}

static double predict(Average average)
{
    return average.mean + average.deviation;
}

void goal_initialize(int64_t milliseconds)
{
    *goal = (Goal){.aim = AIMED_SHARE * 1e6 * (double)milliseconds, .time_per_work = {8, 0}, .work_per_word = {1, 0}};
}

void goal_record(int64_t nanoseconds, size_t work, size_t old_work, size_t eden_words)
{
    add_sample(&goal->time_per_work, (double)MAX(nanoseconds, 1) / (double)(work + FIXED_WORK));
    if (eden_words > FIXED_WORK)
        add_sample(&goal->work_per_word, (double)(work - MIN(work, old_work) + FIXED_WORK) / (double)eden_words);
}

static double affordable_work(void)
{
    return goal->aim / predict(goal->time_per_work);
}

size_t goal_eden_words(bool is_mixed)
{
    double words = affordable_work() * (is_mixed ? MIXED_EDEN_SHARE : 1) / predict(goal->work_per_word);
    return (size_t)MIN(words, UINT32_MAX);
}

size_t goal_old_work(size_t eden_words)
{
    double work = affordable_work() - (double)eden_words * goal->work_per_word.mean;
    return (size_t)MIN(MAX(work, 0), UINT32_MAX);
}
