# Each program runs once for a chip of each generation, in every wave size that the chip has.
targets = [
  ['gfx600', '64'],
  ['gfx700', '64'],
  ['gfx803', '64'],
  ['gfx900', '64'],
  ['gfx1010', '32'],
  ['gfx1010', '64'],
  ['gfx1030', '32'],
  ['gfx1030', '64'],
  ['gfx1100', '32'],
  ['gfx1100', '64'],
  ['gfx1151', '32'],
  ['gfx1151', '64'],
  ['gfx1200', '32'],
  ['gfx1200', '64'],
]

programs = [
  'arithmetic',
  'atomics',
  'constants',
  'control_flow',
  'images',
  'kernels',
  'matrices',
  'memory',
  'misuse',
  'ngg',
  'parts',
  'pixel_shaders',
  'subgroup',
  'transform_feedback',
]

needs = [amdgcn_dep, amdgcn_sim_dep, dependency('threads'), cc.find_library('m', required: false)]
harness = static_library('harness', 'harness.c', dependencies: needs, build_by_default: false)

# A few of the runs are repeated under valgrind. That takes minutes, so only `--suite valgrind` asks for them.
add_test_setup('quick', exclude_suites: ['valgrind'], is_default: true)
valgrind = find_program('valgrind', required: false)
memcheck = ['--quiet', '--error-exitcode=1', '--leak-check=full']
checked_runs = []

foreach name : programs
  program = executable('test-' + name, name + '.c', link_with: harness, dependencies: needs, build_by_default: false)
  foreach target : targets
    test('@0@ @1@ wave@2@'.format(name, target[0], target[1]), program,
      args: target,
      suite: name,
      timeout: 120,
    )
  endforeach
  checked_runs += [[name, program, ['gfx900', '64']], [name, program, ['gfx1200', '32']]]
endforeach

# The VLIW chips have programs of their own. rs880 and cedar have narrow waves.
vliw_targets = [['r600', '64'], ['rs880', '16'], ['rv770', '64'], ['cedar', '32'], ['cypress', '64'], ['cayman', '64']]

foreach name : ['vliw_pixels', 'vliw_vertices']
  program = executable('test-' + name, name + '.c', link_with: harness, dependencies: needs, build_by_default: false)
  foreach target : vliw_targets
    test('@0@ @1@'.format(name, target[0]), program, args: target, suite: 'vliw')
  endforeach
  checked_runs += [[name, program, ['cypress', '64']]]
endforeach

if add_languages('cpp', native: false, required: false)
  threads = executable('test-threads', 'threads.cpp', '../examples/shader.c',
    dependencies: [amdgcn_dep, dependency('threads')],
    override_options: ['cpp_std=c++17', 'warning_level=3'],
    build_by_default: false,
  )
  foreach chip : ['gfx600', 'gfx1030']
    test('threads ' + chip, threads, args: [chip], suite: 'threads')
  endforeach
  checked_runs += [['threads', threads, ['gfx1030']]]
endif

foreach run : valgrind.found() ? checked_runs : []
  test('@0@ @1@'.format(run[0], run[2][0]), valgrind, args: [memcheck, run[1], run[2]], suite: 'valgrind', timeout: 600)
endforeach
