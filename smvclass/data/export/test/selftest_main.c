/* Runs the self-test where there is a printf. */
#include "print_report.h"
#include "selftest.h"

int main(void)
{
    smv_report report = smv_selftest();
    return smv_print_report("self-test", &report);
}
