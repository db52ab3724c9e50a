// Runs exported shaders, compiled to SPIR-V, on the first device. Its one value is the push constants.
#include <vulkan/vulkan.h>

#include <cstring>

#include "job.hpp"

#define INFO(Type, NAME, name) Vk##Type name{VK_STRUCTURE_TYPE_##NAME}

static VkPhysicalDevice physical;
static VkDevice device;

// With every feature that the device has.
static void open_device() {
  INFO(ApplicationInfo, APPLICATION_INFO, application);
  application.apiVersion = VK_API_VERSION_1_2;
  INFO(InstanceCreateInfo, INSTANCE_CREATE_INFO, about);
  about.pApplicationInfo = &application;
  VkInstance instance;
  CHECK(vkCreateInstance(&about, nullptr, &instance));
  uint32_t count = 1;
  CHECK(vkEnumeratePhysicalDevices(instance, &count, &physical));
  INFO(PhysicalDeviceShaderAtomicFloatFeaturesEXT, PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT, atomics);
  INFO(PhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, newer);
  INFO(PhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, older);
  INFO(PhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, features);
  features.pNext = &older, older.pNext = &newer, newer.pNext = &atomics;
  vkGetPhysicalDeviceFeatures2(physical, &features);
  float priority = 1;
  INFO(DeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, queue);
  queue.queueCount = 1, queue.pQueuePriorities = &priority;
  const char* extension = VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME;
  INFO(DeviceCreateInfo, DEVICE_CREATE_INFO, info);
  info.pNext = &features, info.queueCreateInfoCount = 1, info.pQueueCreateInfos = &queue;
  info.enabledExtensionCount = 1, info.ppEnabledExtensionNames = &extension;
  CHECK(vkCreateDevice(physical, &info, nullptr, &device));
}

// On a CPU, the first type of memory is one that the host can map.
static void* bind(VkDescriptorSet set, const Argument& argument) {
  INFO(BufferCreateInfo, BUFFER_CREATE_INFO, info);
  info.size = argument.bytes.size(), info.usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  VkDescriptorBufferInfo whole{{}, 0, VK_WHOLE_SIZE};
  CHECK(vkCreateBuffer(device, &info, nullptr, &whole.buffer));
  VkMemoryRequirements needs;
  vkGetBufferMemoryRequirements(device, whole.buffer, &needs);
  INFO(MemoryAllocateInfo, MEMORY_ALLOCATE_INFO, allocation);
  allocation.allocationSize = needs.size;
  VkDeviceMemory memory;
  void* mapped;
  CHECK(vkAllocateMemory(device, &allocation, nullptr, &memory));
  CHECK(vkBindBufferMemory(device, whole.buffer, memory, 0));
  CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  INFO(WriteDescriptorSet, WRITE_DESCRIPTOR_SET, write);
  write.dstSet = set, write.dstBinding = argument.slot, write.descriptorCount = 1;
  write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, write.pBufferInfo = &whole;
  vkUpdateDescriptorSets(device, 1, &write, 0, nullptr);
  return std::memcpy(mapped, argument.bytes.data(), argument.bytes.size());
}

static VkPipeline pipeline_of(const Job& job, VkPipelineLayout layout) {
  uint32_t constants[4] = {job.block[0], job.block[1], job.block[2], 0};
  for (const Argument& it : job.arguments)
    if (it.kind == "shared") std::memcpy(&constants[it.slot], it.bytes.data(), 4);
  VkSpecializationMapEntry entries[4] = {{0, 0, 4}, {1, 4, 4}, {2, 8, 4}, {3, 12, 4}};
  VkSpecializationInfo special{4, entries, sizeof constants, constants};
  INFO(ShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, module);
  module.codeSize = job.code.size(), module.pCode = reinterpret_cast<const uint32_t*>(job.code.data());
  INFO(PipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO, stage);
  stage.stage = VK_SHADER_STAGE_COMPUTE_BIT, stage.pName = job.entry.c_str(), stage.pSpecializationInfo = &special;
  CHECK(vkCreateShaderModule(device, &module, nullptr, &stage.module));
  INFO(ComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, info);
  info.stage = stage, info.layout = layout;
  VkPipeline pipeline;
  CHECK(vkCreateComputePipelines(device, {}, 1, &info, nullptr, &pipeline));
  return pipeline;
}

static void run(Job& job) {
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  for (const Argument& it : job.arguments)
    if (it.kind == "buffer" || it.kind == "null")
      bindings.push_back({it.slot, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  INFO(DescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO, set_info);
  set_info.bindingCount = bindings.size(), set_info.pBindings = bindings.data();
  VkDescriptorSetLayout set_layout;
  CHECK(vkCreateDescriptorSetLayout(device, &set_info, nullptr, &set_layout));
  VkPushConstantRange range{VK_SHADER_STAGE_COMPUTE_BIT, 0, 128};
  INFO(PipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, layout_info);
  layout_info.setLayoutCount = 1, layout_info.pSetLayouts = &set_layout;
  layout_info.pushConstantRangeCount = 1, layout_info.pPushConstantRanges = &range;
  VkPipelineLayout layout;
  CHECK(vkCreatePipelineLayout(device, &layout_info, nullptr, &layout));
  VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 64};
  INFO(DescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, pool);
  pool.maxSets = 1, pool.poolSizeCount = 1, pool.pPoolSizes = &size;
  INFO(DescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, sets);
  sets.descriptorSetCount = 1, sets.pSetLayouts = &set_layout;
  VkDescriptorSet set;
  CHECK(vkCreateDescriptorPool(device, &pool, nullptr, &sets.descriptorPool));
  CHECK(vkAllocateDescriptorSets(device, &sets, &set));

  INFO(CommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, command_pool);
  INFO(CommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, allocation);
  INFO(CommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, begin);
  allocation.commandBufferCount = 1;
  VkCommandBuffer commands;
  CHECK(vkCreateCommandPool(device, &command_pool, nullptr, &allocation.commandPool));
  CHECK(vkAllocateCommandBuffers(device, &allocation, &commands));
  CHECK(vkBeginCommandBuffer(commands, &begin));
  std::vector<std::pair<void*, Argument*>> buffers;
  for (Argument& it : job.arguments) {
    if (it.kind == "buffer" || it.kind == "null") buffers.push_back({bind(set, it), &it});
    if (it.kind == "value")
      vkCmdPushConstants(commands, layout, range.stageFlags, it.slot, it.bytes.size(), it.bytes.data());
  }
  vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline_of(job, layout));
  vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, nullptr);
  vkCmdDispatch(commands, job.grid[0], job.grid[1], job.grid[2]);
  CHECK(vkEndCommandBuffer(commands));
  VkQueue queue;
  vkGetDeviceQueue(device, 0, 0, &queue);
  INFO(SubmitInfo, SUBMIT_INFO, submit);
  submit.commandBufferCount = 1, submit.pCommandBuffers = &commands;
  CHECK(vkQueueSubmit(queue, 1, &submit, {}));
  CHECK(vkQueueWaitIdle(queue));
  for (auto [mapped, it] : buffers) std::memcpy(it->bytes.data(), mapped, it->bytes.size());
}

int main() {
  open_device();
  for (Job job; job.read(); job.print()) run(job);
}
