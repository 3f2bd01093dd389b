/* What the patch to RADV calls. */
#pragma once

#include "aco_interface.h"

/* Whether RADV_BACKEND asks for libamdgcn. */
bool radv_amdgcn_is_enabled(void);

/* For the key of the shader cache. */
const char *radv_amdgcn_build_id(void);

/* Stands in for aco_compile_shader. A shader that it cannot take is logged and left as it was, for ACO. */
bool radv_amdgcn_compile_shader(const struct aco_compiler_options *options, const struct aco_shader_info *info,
                                unsigned shader_count, struct nir_shader *const *shaders,
                                const struct ac_shader_args *args, aco_callback *build_binary, void **binary);
