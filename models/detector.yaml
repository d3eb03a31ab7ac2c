# A YOLO oriented-box model on the first three stages of ResNet-18, with one head at stride 16.
nc: 1
backbone:
  - [-1, 1, TorchVision, [256, resnet18, null, True, 3]]
  - [-1, 1, Conv, [128, 1, 1]]
  - [-1, 1, Conv, [160, 3, 2]]
  - [-1, 1, C3k2, [160, True]]
  - [-1, 1, SPPF, [160, 3]]
head:
  - [-1, 1, nn.Upsample, [null, 2, nearest]]
  - [[-1, 1], 1, Concat, [1]]
  - [-1, 1, C3k2, [160, False]]
  - [[-1], 1, OBB26, [nc, 1]]
