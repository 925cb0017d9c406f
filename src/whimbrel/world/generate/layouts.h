#pragma once

#include "whimbrel/world/generate/features.h"

namespace whimbrel {

void lay_out_town(Site& site);
void lay_out_suburb(Site& site);
void lay_out_airfield(Site& site);
void lay_out_island(Site& site);
void lay_out_grassland(Site& site);

}  // namespace whimbrel
