/* What the test port needs from the BUCK33 board's drivers. */
#pragma once
#include <stdbool.h>

const char *board_serial_number(void);
bool board_power_good(void);
double board_temperature_c(void);
void board_set_load(double amperes);
