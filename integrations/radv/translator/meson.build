# Mesa's patched build finds this folder as src/amd/vulkan/amdgcn.
libradv_amdgcn = static_library(
  'radv_amdgcn',
  files('alu.c', 'backend.c', 'buffer.c', 'control.c', 'dump.c', 'function.c', 'image.c', 'memory.c', 'stage.c',
        'subgroup.c', 'values.c'),
  include_directories : [inc_include, inc_src, inc_amd, inc_amd_common],
  dependencies : [dependency('amdgcn'), idep_aco, idep_amdgfxregs_h, idep_mesautil, idep_nir_headers],
  c_args : ['-Wall', '-Werror', '-fno-plt'],
  gnu_symbol_visibility : 'hidden',
)
