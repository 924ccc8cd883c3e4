#include "tests/support/unit.h"

#include "shared/base.h"

#include <stdio.h>
#include <string.h>

static CU_pSuite suite;

void unit_register(const char *name, void (*test)(void))
{
    if (!suite) {
        CHECK(CU_initialize_registry() == CUE_SUCCESS);
        suite = CU_add_suite("tests", NULL, NULL);
    }
    CHECK(CU_add_test(suite, name, test) != NULL);
}

static bool is_chosen(const char *name, int count, char **arguments)
{
    for (int index = 1; index < count; index++)
        if (strcmp(arguments[index], name) == 0)
            return true;
    return count == 1;
}

int main(int count, char **arguments)
{
    CHECK(suite != NULL);
    CU_set_fail_on_inactive(CU_FALSE);
    for (CU_pTest test = suite->pTest; test; test = test->pNext)
        CU_set_test_active(test, is_chosen(test->pName, count, arguments));
    CU_run_suite(suite);
    for (CU_pFailureRecord failure = CU_get_failure_list(); failure; failure = failure->pNext)
        printf("%s:%u: %s: %s\n", failure->strFileName, failure->uiLineNumber, failure->pTest->pName,
               failure->strCondition);
    bool passed = CU_get_number_of_failures() == 0 && CU_get_number_of_tests_run() > 0;
    printf("%s %s: %u tests, %u assertions\n", passed ? "ok  " : "FAIL", arguments[0], CU_get_number_of_tests_run(),
           CU_get_number_of_asserts());
    CU_cleanup_registry();
    return passed ? 0 : 1;
}
