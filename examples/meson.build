project('amdgcn-example', 'c', default_options: ['warning_level=3', 'c_std=c99'])

amdgcn = dependency('amdgcn')
# Stands in for the GPU. A real driver needs only the library above.
emulator = dependency('amdgcn-sim')

driver = executable('driver', 'driver.c', 'shader.c', dependencies: [amdgcn, emulator])
test('driver', driver)

polynomial = executable('polynomial', 'polynomial.c', dependencies: [amdgcn, emulator])
test('polynomial', polynomial, args: ['1', '0', '-2'])
