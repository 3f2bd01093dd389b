/* probe DUMP_DIR|- JOB...: creates one Vulkan pipeline per job file (written by shaders.py) and prints, per job,
 *   job NAME / time pipeline NANOSECONDS / stat NAME VALUE (of the job's first stage) / done
 * With DUMP_DIR it also writes the first stage's NAME.s and, under RADV_DEBUG=llvm, NAME.ll.
 * With "-" nothing is captured, so the times are those that an application sees. */
#include "thread_clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define S(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call)                                                                                                    \
    do {                                                                                                               \
        if ((call) < 0) {                                                                                              \
            fprintf(stderr, "failed: %s\n", #call);                                                                    \
            exit(1);                                                                                                   \
        }                                                                                                              \
    } while (0)
#define EXT(name) ((PFN_##name)vkGetDeviceProcAddr(device, #name))
enum { STAGES = 5, SETS = 8, MAX = 128 };
enum { SPIRV_HEADER_WORDS = 5, SPIRV_OP_CAPABILITY = 2 << 16 | 17, SPIRV_FLOAT16 = 9 };

typedef struct {
    uint32_t stages, specs, sets, attributes, colors, float16, patch, dynamic_patch, bindings[SETS], spec_value[MAX];
    VkPipelineShaderStageCreateInfo stage[STAGES];
    VkSpecializationMapEntry spec[MAX];
    VkDescriptorSetLayoutBinding binding[SETS][MAX];
    VkVertexInputAttributeDescription attribute[MAX];
    VkFormat color[8];
} Job;

static VkDevice device;
static VkPhysicalDeviceVulkan12Features features12 = {S(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES)};

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
}

/* Every core feature is on, except robust access. */
static void open_device(void)
{
    VkInstance instance;
    VkPhysicalDevice gpu;
    VkApplicationInfo app = {S(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    CHECK(vkCreateInstance(&(VkInstanceCreateInfo){S(INSTANCE_CREATE_INFO), .pApplicationInfo = &app}, 0, &instance));
    CHECK(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &gpu));
    VkPhysicalDeviceExtendedDynamicState2FeaturesEXT dynamic = {
        S(PHYSICAL_DEVICE_EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT)};
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR info = {
        S(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR), &dynamic};
    VkPhysicalDeviceVulkan13Features features13 = {S(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &info};
    VkPhysicalDeviceVulkan11Features features11 = {S(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), &features12};
    VkPhysicalDeviceFeatures2 features = {S(PHYSICAL_DEVICE_FEATURES_2), &features11};
    features12.pNext = &features13;
    vkGetPhysicalDeviceFeatures2(gpu, &features);
    features.features.robustBufferAccess = features13.robustImageAccess = VK_FALSE;
    VkDeviceQueueCreateInfo queue = {S(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    const char *extensions[] = {VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME,
                                VK_EXT_EXTENDED_DYNAMIC_STATE_2_EXTENSION_NAME};
    VkDeviceCreateInfo create = {S(DEVICE_CREATE_INFO),      &features,
                                 .queueCreateInfoCount = 1,  .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = 2, .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateDevice(gpu, &create, 0, &device));
}

static void add_stage(Job *job, VkShaderStageFlagBits stage, const char *path)
{
    static uint32_t code[1 << 20];
    FILE *file = open_file(path, "rb");
    VkShaderModuleCreateInfo create = {S(SHADER_MODULE_CREATE_INFO), .codeSize = fread(code, 1, sizeof code, file),
                                       code};
    fclose(file);
    for (uint32_t *op = code + SPIRV_HEADER_WORDS; op[0] == SPIRV_OP_CAPABILITY; op += 2)
        job->float16 |= op[1] == SPIRV_FLOAT16;
    VkPipelineShaderStageCreateInfo *s = &job->stage[job->stages++];
    *s = (VkPipelineShaderStageCreateInfo){S(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = stage, .pName = "main"};
    CHECK(vkCreateShaderModule(device, &create, 0, &s->module));
}

static void read_job(Job *job, const char *path)
{
    FILE *file = open_file(path, "r");
    char line[4096], name[4096];
    for (uint32_t a, b, c, d; fgets(line, sizeof line, file);) {
        if (sscanf(line, "stage %u %s", &a, name) == 2) {
            add_stage(job, a, name);
        } else if (sscanf(line, "spec %u %u", &a, &b) == 2) {
            job->spec[job->specs] = (VkSpecializationMapEntry){a, 4 * job->specs, 4};
            job->spec_value[job->specs++] = b;
        } else if (sscanf(line, "binding %u %u %u %u", &a, &b, &c, &d) == 4) {
            job->binding[a][job->bindings[a]++] = (VkDescriptorSetLayoutBinding){b, c, d, VK_SHADER_STAGE_ALL, NULL};
            if (job->sets <= a)
                job->sets = a + 1;
        } else if (sscanf(line, "patch %u", &a) == 1) {
            job->patch = a;
        } else if (!strncmp(line, "dynamic_patch", 13)) {
            job->dynamic_patch = 1;
        } else if (sscanf(line, "attribute %u %u", &a, &b) == 2) {
            job->attribute[job->attributes++] = (VkVertexInputAttributeDescription){a, 0, b, 16 * a};
        } else if (sscanf(line, "color %u %u", &a, &b) == 2) {
            job->color[a] = b;
            if (job->colors <= a)
                job->colors = a + 1;
        }
    }
    fclose(file);
}

/* Triangle lists or patches, one sample, no blending, every colour channel written. */
static VkResult create_graphics(Job *job, VkPipelineLayout layout, VkPipelineCreateFlags flags, VkPipeline *pipeline)
{
    VkPipelineColorBlendAttachmentState blend[8];
    for (int i = 0; i < 8; i++)
        blend[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = 15};
    VkGraphicsPipelineCreateInfo create = {
        S(GRAPHICS_PIPELINE_CREATE_INFO),
        .flags = flags,
        .stageCount = job->stages,
        .pStages = job->stage,
        .layout = layout,
        .pNext =
            &(VkPipelineRenderingCreateInfo){S(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = job->colors,
                                             .pColorAttachmentFormats = job->color,
                                             .depthAttachmentFormat = VK_FORMAT_D32_SFLOAT},
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                S(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
                .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){0, 512, VK_VERTEX_INPUT_RATE_VERTEX},
                .vertexAttributeDescriptionCount = job->attributes, .pVertexAttributeDescriptions = job->attribute},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){S(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = job->patch ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST
                                                                             : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pTessellationState = &(VkPipelineTessellationStateCreateInfo){S(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                                       .patchControlPoints = job->patch},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){
                S(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .dynamicStateCount = job->dynamic_patch,
                .pDynamicStates = &(VkDynamicState){VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT}},
        .pViewportState =
            &(VkPipelineViewportStateCreateInfo){S(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
                                                 .pViewports = &(VkViewport){0, 0, 1024, 1024, 0, 1}, .scissorCount = 1,
                                                 .pScissors = &(VkRect2D){{0, 0}, {1024, 1024}}},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){S(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState = &(VkPipelineMultisampleStateCreateInfo){S(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                                     .rasterizationSamples = 1},
        .pDepthStencilState = &(VkPipelineDepthStencilStateCreateInfo){S(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
        .pColorBlendState = &(VkPipelineColorBlendStateCreateInfo){
            S(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = job->colors, .pAttachments = blend}};
    return vkCreateGraphicsPipelines(device, 0, 1, &create, 0, pipeline);
}

static void dump(VkPipeline pipeline, VkShaderStageFlags stage, const char *dir, const char *name)
{
    VkPipelineExecutablePropertiesKHR executable[STAGES];
    VkPipelineExecutableStatisticKHR stat[MAX];
    VkPipelineExecutableInternalRepresentationKHR text[4];
    uint32_t executables = STAGES, stats = MAX, texts = 4;
    for (int i = 0; i < MAX; i++)
        stat[i] = (VkPipelineExecutableStatisticKHR){S(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    for (int i = 0; i < STAGES; i++)
        executable[i] = (VkPipelineExecutablePropertiesKHR){S(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    for (int i = 0; i < 4; i++)
        text[i] = (VkPipelineExecutableInternalRepresentationKHR){S(PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR)};
    CHECK(EXT(vkGetPipelineExecutablePropertiesKHR)(device, &(VkPipelineInfoKHR){S(PIPELINE_INFO_KHR), 0, pipeline},
                                                    &executables, executable));
    VkPipelineExecutableInfoKHR which = {S(PIPELINE_EXECUTABLE_INFO_KHR), 0, pipeline};
    while (which.executableIndex + 1 < executables && !(executable[which.executableIndex].stages & stage))
        which.executableIndex++;
    printf("stat\tWave size\t%u\n", executable[which.executableIndex].subgroupSize);
    CHECK(EXT(vkGetPipelineExecutableStatisticsKHR)(device, &which, &stats, stat));
    for (uint32_t i = 0; i < stats; i++)
        printf("stat\t%s\t%lu\n", stat[i].name, stat[i].value.u64);

    CHECK(EXT(vkGetPipelineExecutableInternalRepresentationsKHR)(device, &which, &texts, text));
    for (uint32_t i = 0; i < texts; i++)
        text[i].pData = calloc(1, text[i].dataSize + 1);
    CHECK(EXT(vkGetPipelineExecutableInternalRepresentationsKHR)(device, &which, &texts, text));
    for (uint32_t i = 0; i < texts; i++) {
        const char *suffix = !strcmp(text[i].name, "LLVM IR") ? "ll" : !strcmp(text[i].name, "Assembly") ? "s" : 0;
        if (suffix) {
            char path[4096];
            snprintf(path, sizeof path, "%s/%s.%s", dir, name, suffix);
            FILE *file = open_file(path, "w");
            fputs(text[i].pData, file);
            fclose(file);
        }
        free(text[i].pData);
    }
}

static void compile(Job *job, const char *dir, const char *name)
{
    VkDescriptorSetLayout set[SETS];
    for (uint32_t i = 0; i < job->sets; i++)
        CHECK(vkCreateDescriptorSetLayout(device,
                                          &(VkDescriptorSetLayoutCreateInfo){S(DESCRIPTOR_SET_LAYOUT_CREATE_INFO),
                                                                             .bindingCount = job->bindings[i],
                                                                             .pBindings = job->binding[i]},
                                          0, &set[i]));
    VkPipelineLayout layout;
    CHECK(vkCreatePipelineLayout(
        device,
        &(VkPipelineLayoutCreateInfo){S(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = job->sets, .pSetLayouts = set,
                                      .pushConstantRangeCount = 1,
                                      .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, 256}},
        0, &layout));
    VkSpecializationInfo spec = {job->specs, job->spec, 4 * job->specs, job->spec_value};
    job->stage[0].pSpecializationInfo = &spec;
    VkPipelineCreateFlags flags = dir ? VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                                            VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR
                                      : 0;
    VkComputePipelineCreateInfo compute = {S(COMPUTE_PIPELINE_CREATE_INFO), .flags = flags, .stage = job->stage[0],
                                           .layout = layout};

    VkPipeline pipeline;
    long start = now();
    CHECK(job->stages == 1 ? vkCreateComputePipelines(device, 0, 1, &compute, 0, &pipeline)
                           : create_graphics(job, layout, flags, &pipeline));
    printf("time\tpipeline\t%ld\n", now() - start);
    if (dir)
        dump(pipeline, job->stage[0].stage, dir, name);
    vkDestroyPipeline(device, pipeline, 0);
    vkDestroyPipelineLayout(device, layout, 0);
    for (uint32_t i = 0; i < job->sets; i++)
        vkDestroyDescriptorSetLayout(device, set[i], 0);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: probe DUMP_DIR|- JOB...\n", stderr);
        return 2;
    }
    static char buffer[1 << 16]; /* flushed between jobs only, so that printing stays out of the times */
    setvbuf(stdout, buffer, _IOFBF, sizeof buffer);
    open_device();
    for (int i = 2; i < argc; i++) {
        Job job = {0};
        printf("job\t%s\n", argv[i]);
        fflush(stdout);
        read_job(&job, argv[i]);
        if (job.float16 && !features12.shaderFloat16) {
            puts("skip\tno float16 on this target");
        } else {
            compile(&job, strcmp(argv[1], "-") ? argv[1] : NULL, argv[i]);
            puts("done");
        }
        for (uint32_t s = 0; s < job.stages; s++)
            vkDestroyShaderModule(device, job.stage[s].module, 0);
    }
}
