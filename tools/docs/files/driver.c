#include <amdgcn.h>

int main(void)
{
    return amdgcn_chip_find("gfx1030", NULL) == NULL;
}
