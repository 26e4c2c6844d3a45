<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="7" columns="7">
 <image source="../../../examples/ferry/tiles.png" width="112" height="16"/>
 <tile id="1" type="path"/>
 <tile id="2" type="water"/>
 <tile id="3" type="tree"/>
 <tile id="6" type="stove">
  <properties>
   <property name="state" value="cold"/>
  </properties>
 </tile>
</tileset>
