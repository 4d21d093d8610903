/* Stands in for node.exe, and records its arguments. */
#include <stdio.h>

int main(int count, char **arguments) {
    FILE *record = fopen("C:\\node-was-given.txt", "wb");
    for (int at = 1; at < count; at++) {
        fprintf(record, "[%s]\n", arguments[at]);
    }
    return fclose(record);
}
