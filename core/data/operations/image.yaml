# Images have their channels last here, with values from 0 to 1.
defaults: {family: image, form: whole, normwise: true, dtypes: [float32], arguments: {x: {shape: HW3, domain: "[0, 1]"}}}

anchors:
  - &two {x: {shape: 1HW3, domain: "[0, 1]"}, y: {shape: 1HW3, domain: "[0, 1]"}}
  - &batch {x: {shape: 1HW3, domain: "[0, 1]"}}

rgb_to_hsv: {}
hsv_to_rgb: {}
rgb_to_grayscale: {}
psnr: {arguments: *two, call: {any: "$(x, y, 1.0)", keras.ops.psnr: "$(x, y, 1.0)"}}
ssim: {arguments: *two, call: "$(x, y, 1.0, filter_size=3)"}
sobel_edges: {arguments: *batch}
resize_image:
  aliases: [image.resize]
  options: {method: ["'bilinear'", "'lanczos3'"]}
  call:
    jax.*: "$(x, (5, 12, 3), method, antialias=False)"
    any: "$(x, (5, 12), method)"
crop_image:
  call:
    tensorflow.image.crop_to_bounding_box: "$(x, 1, 2, 4, 5)"
    keras.ops.image.crop_images: "$(x, 1, 2, target_height=4, target_width=5)"
pad_image:
  call:
    tensorflow.image.pad_to_bounding_box: "$(x, 1, 2, 24, 25)"
    keras.ops.image.pad_images: "$(x, 1, 2, target_height=24, target_width=25)"
extract_patches:
  arguments: *batch
  call: {tensorflow.*: "$(x, [1, 3, 3, 1], [1, 3, 3, 1], [1, 1, 1, 1], 'VALID')", any: "$(x, 3)"}
extract_volume_patches:
  arguments: {x: {shape: "14442"}}
  call:
    tensorflow.extract_volume_patches: "$(x, [1, 2, 2, 2, 1], [1, 2, 2, 2, 1], 'VALID')"
    keras.ops.image.extract_patches_3d: "$(x, 2)"
map_coordinates:
  arguments: {x: {shape: HW}, places: {shape: 2n, domain: "[0, 7]"}}
  call: "$(x, places, order=1)"
scale_and_translate:
  call:
    keras.*: "$(x, (6, 6, 3), tensor([0.5, 0.75], 'float32'), tensor([1, 0], 'float32'), (0, 1), 'linear')"
    any: "$(x, (6, 6, 3), (0, 1), tensor([0.5, 0.75], 'float32'), tensor([1, 0], 'float32'), 'linear')"
crop_and_resize:
  arguments: {x: {shape: 1HW3, domain: "[0, 1]"}, boxes: {shape: "14", domain: "(0, 1)", structure: sorted}}
  call: {"*": "$(x, boxes, tensor([0], 'int32'), (3, 3))", mindspore.ops.crop_and_resize: "$(x, boxes, tensor([0], 'int32'), (3, 3))"}
gaussian_blur:
  call:
    keras.*: "$(x, (3, 3), (1.0, 1.0))"
    scipy.ndimage.gaussian_filter: "$(x, (1, 1, 0), mode='constant', radius=(1, 1, 0))"
dilation2d:
  arguments: {x: {shape: HW}}
  call:
    tensorflow.nn.dilation2d: "$(x[None, ..., None], tensorflow.zeros((3, 3, 1)), [1] * 4, 'SAME', 'NHWC', [1] * 4)[0, ..., 0]"
    scipy.ndimage.grey_dilation: "$(x, (3, 3))"
erosion2d:
  arguments: {x: {shape: HW}}
  call:
    tensorflow.nn.erosion2d: "$(x[None, ..., None], tensorflow.zeros((3, 3, 1)), [1] * 4, 'SAME', 'NHWC', [1] * 4)[0, ..., 0]"
    scipy.ndimage.grey_erosion: "$(x, (3, 3))"
