/* The test port of the BUCK33 board: one command a line, one reply a line. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "board.h"

#define MAX_LOAD_A 1.5

static double load_a;

static const char *set_load(const char *text)
{
    char *end;
    double wanted = strtod(text, &end);

    /* Written this way round so that NaN is refused too. */
    if (end == text || *end != '\0' || !(wanted >= 0 && wanted <= MAX_LOAD_A))
        return "ERR load is 0 to 1.5 A";
    load_a = wanted;
    board_set_load(load_a);
    return "OK";
}

void port_answer(const char *line, char *reply, size_t size)
{
    if (strcmp(line, "ID?") == 0)
        snprintf(reply, size, "BUCK33,%s,1.0", board_serial_number());
    else if (strcmp(line, "LOAD?") == 0)
        snprintf(reply, size, "%.3f", load_a);
    else if (strcmp(line, "PGOOD?") == 0)
        snprintf(reply, size, "%d", board_power_good());
    else if (strcmp(line, "TEMP?") == 0)
        snprintf(reply, size, "%.1f", board_temperature_c());
    else if (strncmp(line, "LOAD ", 5) == 0)
        snprintf(reply, size, "%s", set_load(line + 5));
    else
        snprintf(reply, size, "ERR unknown command");
}
